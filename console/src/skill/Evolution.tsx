export default function Evolution() {
  return null;
}
