from playwright.sync_api import expect

from tests.harness import Api


def test_an_invitation_signs_in_once_and_revoking_the_token_signs_out(ws, console):
    code = ws.admin.mutate("createInvitation", "code", name="reviewer", role="OPERATOR")["code"]
    nobody = Api(ws.server.url, None)

    page = console(nobody, f"invitation={code}")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    assert code not in page.url
    expect(console(nobody, f"invitation={code}").get_by_role("alert")).to_contain_text("invitation")

    token = Api(ws.server.url, page.evaluate("localStorage['living-skills.token']"))("{ viewer { tokenId } }")
    ws.admin("mutation($id: ID!) { revokeToken(id: $id) { id } }", id=token["tokenId"])
    expect(page.get_by_role("alert")).to_contain_text("revoked")
