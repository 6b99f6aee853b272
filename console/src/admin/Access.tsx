import {
  AdminInvitationsDocument,
  AdminOwnTokenDocument,
  AdminRevokeAccessDocument,
  AdminRevokeInvitationDocument,
  AdminRevokeTokenDocument,
  type AdminTokenFragment,
} from "@living-skills/frontend-contract";
import { useState, type ReactNode } from "react";

import { useAction } from "../data/acting";
import { useData, usePages } from "../data/reading";
import { useSession } from "../data/session";
import { words } from "../format";
import { Confirm } from "../learning/Confirm";
import { Badge, Card, Loaded, Notice, Table, Time } from "../parts";
import { Invite, NewToken } from "./Granting";
import { useLiveTokens, useWhole } from "./lists";

const projectsOf = ({ projects }: { projects: string[] | null }) => projects?.join(", ") ?? "All";
const personOf = (name: string) => name.replace(/\/.*/, "");

export function People() {
  const { viewer } = useSession();
  const remove = useAction(AdminRevokeAccessDocument, "Their access has ended");
  const [exposed, setExposed] = useState<{ by: string; names: string[] }>();
  async function removePerson(name: string) {
    const others = (await remove.run({ name }))?.revokeAccess.issuedToOthers;
    if (others?.length) setExposed({ by: name, names: others.map((token) => token.name) });
  }
  return (
    <>
      {exposed && (
        <Notice tone="warn" action={<button onClick={() => setExposed(undefined)}>Dismiss</button>}>
          {exposed.by} has seen the tokens of {exposed.names.join(", ")}, which still work. Consider replacing them.
        </Notice>
      )}
      <Card title="People" actions={<Invite />}>
        <p className="muted">
          Each row is one token, such as one device’s. To change someone’s role or projects, revoke the old token, and
          then invite them again. Revoking someone’s last token also ends their open invitations.
        </p>
        <Tokens only={(token) => token.role !== "AGENT" && !token.isShareLink} empty="Nobody has a token.">
          {({ name }) =>
            personOf(name).toLowerCase() !== personOf(viewer.name).toLowerCase() && (
              <Confirm
                label="Remove person"
                title={`Remove ${personOf(name)}?`}
                verb="Remove"
                onConfirm={() => removePerson(personOf(name))}
              >
                All their tokens end, with those of their agents, their share links and their open invitations.
              </Confirm>
            )
          }
        </Tokens>
      </Card>
      <Invitations />
    </>
  );
}

export function Agents() {
  return (
    <>
      <Card title="Agents’ tokens" actions={<NewToken />}>
        <p className="muted">Agents report runs, remember and propose. They never decide.</p>
        <Tokens only={(token) => token.role === "AGENT"} empty="No agent has a token." />
      </Card>
      <Card title="Share links">
        <Tokens only={(token) => token.isShareLink} empty="Nobody has shared the library by a link." />
      </Card>
    </>
  );
}

interface TokensProps {
  only(token: AdminTokenFragment): boolean;
  empty: string;
  /** A further action for each row. */
  children?(token: AdminTokenFragment): ReactNode;
}

function Tokens({ only, empty, children }: TokensProps) {
  const tokens = useLiveTokens();
  const own = useData(AdminOwnTokenDocument, {}, { fixed: true }).data?.viewer.tokenId;
  const revoke = useAction(AdminRevokeTokenDocument, "The token is revoked");
  return (
    <Loaded query={{ ...tokens, data: own ? tokens.data?.filter(only) : undefined }}>
      {(listed) =>
        listed.length ? (
          <Table columns={["Name", "Role", "Projects", "Made", "Last used", "Expires", ""]}>
            {listed.map((token) => (
              <tr key={token.id}>
                <td className="admin-name">{token.name}</td>
                <td>{words(token.role)}</td>
                <td>{projectsOf(token)}</td>
                <td>
                  <Time value={token.createdAt} />
                </td>
                <td>{token.lastUsedAt ? <Time value={token.lastUsedAt} /> : "Never"}</td>
                <td>{token.expiresAt ? <Time value={token.expiresAt} /> : "Never"}</td>
                <td>
                  <div className="admin-actions">
                    {children?.(token)}
                    {token.id === own ? (
                      <Badge>this browser</Badge>
                    ) : (
                      <Confirm
                        label="Revoke"
                        title={`Revoke this token of ${token.name}?`}
                        verb="Revoke"
                        onConfirm={() => revoke.run({ id: token.id })}
                      >
                        It stops working at once, and so does each token that derives from it.
                      </Confirm>
                    )}
                  </div>
                </td>
              </tr>
            ))}
          </Table>
        ) : (
          <p className="muted">{empty}</p>
        )
      }
    </Loaded>
  );
}

function Invitations() {
  const pages = useWhole(usePages(AdminInvitationsDocument, {}, (data) => data.invitations));
  const revoke = useAction(AdminRevokeInvitationDocument, "The invitation is withdrawn");
  const open = pages.data?.filter(({ state }) => state === "OPEN");
  if (!open?.length) return null;
  return (
    <Card title="Open invitations">
      <Table columns={["Name", "Role", "Projects", "Expires", ""]}>
        {open.map((invitation) => (
          <tr key={invitation.id}>
            <td className="admin-name">{invitation.name}</td>
            <td>{words(invitation.role)}</td>
            <td>{projectsOf(invitation)}</td>
            <td>
              <Time value={invitation.expiresAt} />
            </td>
            <td>
              <div className="admin-actions">
                <button onClick={() => revoke.run({ id: invitation.id })}>Withdraw</button>
              </div>
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}
