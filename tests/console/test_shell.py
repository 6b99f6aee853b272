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


def test_signing_out_in_one_tab_signs_out_in_all_and_a_new_sign_in_replaces_the_old(ws, console):
    first = console(ws.operator)
    second = first.context.new_page()
    second.goto(f"{ws.server.url}/#/knowledge")
    expect(second.get_by_text("Live", exact=True)).to_be_visible()

    code = ws.admin.mutate("createInvitation", "code", name="visitor", role="READER")["code"]
    first.goto(f"{ws.server.url}/#invitation={code}")
    expect(second.get_by_text("visitor", exact=True)).to_be_visible()

    first.get_by_role("button", name="Sign out").click()
    expect(second.get_by_role("alert")).to_contain_text("signed out in another tab")
    expect(second.get_by_role("navigation")).to_have_count(0)

    second.get_by_label("Invitation or token").fill(ws.operator.token)
    second.get_by_role("button", name="Sign in").click()
    expect(second.get_by_text("Live", exact=True)).to_be_visible()
    assert second.evaluate("localStorage['living-skills.token']") == ws.operator.token


def test_an_open_timeline_drops_what_is_erased(ws, console):
    item = ws.agent.remember("Kiwi was upset")["id"]
    page = console(ws.admin, "/timeline")
    expect(page.get_by_text("Kiwi was upset")).to_be_visible()

    ws.cli("admin", "erase", item, "--reason", "Asked to.")

    expect(page.get_by_text("Asked to.")).to_be_visible()
    expect(page.get_by_text("Kiwi was upset")).to_have_count(0)


def test_the_current_tab_is_in_sight_on_a_phone(ws, console):
    page = console(ws.admin, "/skills/deploy/versions", viewport={"width": 390, "height": 800})
    expect(page.get_by_role("navigation", name="Skill").get_by_role("link", name="Versions")).to_be_in_viewport()
