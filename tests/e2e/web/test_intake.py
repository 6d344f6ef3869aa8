"""The person with the file settles what is unclear, in Chromium."""

from support.cli import write_files
from support.service import BANK, Caller, expect

JANUARY = "Дата;Получатель;Сумма\n01.01.2026;Ромашка;1.250\n02.01.2026;Вектор;2.500\n"
FEBRUARY = "Дата,Получатель,Сумма\n2026-02-14,Ромашка,10.50\n"


def answer(browser, words):
    label = f'//label[contains(., "{words}")]/input[@type="radio"]'
    browser.driver.find_element("xpath", label).click()
    browser.follow("Read the files again")


def test_requester_settles_an_unclear_export_beside_its_message(service, browser, tmp_path):
    write_files(tmp_path, {"ledger.csv": "invoice_id;amount\nA1;1.500\n", "bank.csv": BANK})
    browser.sign_in(service.add_user("requester"), "/tasks/new?profile=reconciliation@1")
    for name in ("ledger", "bank"):
        browser.fill(f'[id="upload.{name}"]', str(tmp_path / f"{name}.csv"))
        browser.wait_for(f"Uploaded {name}.csv.")
    browser.follow("Preview the files")
    assert "can be read in two ways" in browser.text
    browser.audit("intake-choices")
    browser.find("[type=radio][value$='decimalChar=,\\a ']").click()
    browser.follow("Read the files again")
    assert browser.texts("tfoot td") == ["", "Sum of all rows1478.40", "", "Sum of all rows1500.00"]
    assert browser.texts("h2")[:2] == ["As it will be read: 4 rows", "As it will be read: 1 row"]
    browser.audit("intake-settled")
    browser.find("[name^='set.']").click()
    browser.follow("Preview the files")
    assert "can be read in two ways" in browser.text


def test_requester_makes_one_table_of_two_files_and_sees_what_the_agent_is_told(
    service, browser, tmp_path
):
    write_files(tmp_path, {"1.csv": JANUARY.encode("cp1251"), "2.csv": FEBRUARY})
    reviewer = service.reviewer
    browser.sign_in(service.add_user("requester"), "/tasks/new?profile=analysis@1")
    browser.fill('[id="upload.1"]', f"{tmp_path / '1.csv'}\n{tmp_path / '2.csv'}")
    browser.wait_for("and 2.csv")
    browser.follow("Preview the files")
    answer(browser, "1251")
    assert "Дата is left as text" in browser.text and "Сумма is left as text" in browser.text
    browser.find("details:has([name$='.dateFormat']) summary").click()
    browser.fill("[name$='.dateFormat']", "%d.%m.%Y")
    browser.fill("[name$='.decimalChar']", "Comma")
    browser.fill("[name$='.Получатель.example']", "ООО Пример")
    browser.audit("intake-settings")
    browser.follow("Preview the files")
    assert browser.texts(".data tbody td")[3:6] == ["2026-01-02", "Вектор", "2500.00"]
    assert browser.texts("tfoot td")[2] == "Sum of all rows3760.50"
    browser.audit("intake-found")
    browser.find(f"[name='recipient.{reviewer.name}']").click()
    browser.follow("Make the task")
    assert "For example ООО Пример" in browser.text and "Ромашка" not in browser.text
    browser.audit("intake-task")
    agent = Caller(service, browser.find("#agent-token").get_attribute("value"))
    (told,) = expect(agent.get(f"/v1{browser.path}/contract"), 200)["inputs"]
    assert [column["type"] for column in told["columns"]] == ["date", "string", "number"]
