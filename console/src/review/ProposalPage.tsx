import { usePathPart } from "../data/address";
import { ProposalReview } from "./ProposalReview";
import "./review.css";

export default function ProposalPage() {
  const id = usePathPart("proposalId");
  return (
    <div className="stack review-page">
      <ProposalReview key={id} id={id} isPage />
    </div>
  );
}
