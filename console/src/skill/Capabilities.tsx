export default function Capabilities() {
  return null;
}
