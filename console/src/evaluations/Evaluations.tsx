export default function Evaluations() {
  return null;
}
