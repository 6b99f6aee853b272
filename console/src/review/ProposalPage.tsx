export default function ProposalPage() {
  return null;
}
