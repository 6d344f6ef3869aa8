// The policy editor: numbers beside the lines, the way to a fault, and sending samples.

const text = document.getElementById("yaml");
const fault = document.getElementById("fault-place");

function numberLines() {
  const numbers = text.value.split("\n").map((_, index) => {
    const isFault = index + 1 === Number(fault?.dataset.line);
    return Object.assign(document.createElement(isFault ? "mark" : "span"), { textContent: `${index + 1}\n` });
  });
  text.rows = numbers.length + 1;
  document.getElementById("numbers").replaceChildren(...numbers);
}

function goToFault(event) {
  const above = text.value.split("\n").slice(0, fault.dataset.line - 1);
  const offset = above.reduce((sum, line) => sum + line.length + 1, fault.dataset.column - 1);
  event.preventDefault();
  text.setSelectionRange(offset, offset);
  text.focus({ preventScroll: true });
  document.querySelector("#numbers mark")?.scrollIntoView({ block: "center" });
}

if (text) {
  numberLines();
  text.addEventListener("input", numberLines);
  fault?.addEventListener("click", goToFault);
}

async function describe(file, field) {
  const query = new URLSearchParams({ name: file.name, as: field.dataset.samples });
  const headers = { "X-CSRF-Token": field.form.elements.csrf.value, Accept: "application/json" };
  const reply = await fetch(`/editor/sample?${query}`, { method: "POST", headers, body: file });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.detail);
  return answer;
}

// The form sends on what was found in each file. It cannot be sent while one is being read.
document.querySelectorAll("[data-samples]").forEach((field) => field.addEventListener("change", async () => {
  const status = document.getElementById(field.getAttribute("aria-describedby"));
  const samples = [];
  field.setCustomValidity("The files are still being read.");
  status.classList.remove("notice", "bad");
  status.textContent = "Reading…";
  try {
    for (const file of field.files) samples.push(await describe(file, field));
    status.textContent = samples.length ? `Read ${samples.map((sample) => sample.name).join(", ")}.` : "";
  } catch (error) {
    status.classList.add("notice", "bad");
    status.textContent = `Not read: ${error.message}.`;
    field.value = "";
    samples.length = 0;
  }
  field.form.elements[field.dataset.samples].value = JSON.stringify(samples);
  field.setCustomValidity("");
}));
