// Comforts on top of pages that the server renders whole. Only uploading depends on this script.
// It writes text and never markup: the content policy's Trusted Types would refuse that.

const each = (selector, enhance) => document.querySelectorAll(selector).forEach(enhance);

// Times, in the reader's own zone and with its name.
const timeParts = {
  day: "numeric", month: "short", year: "numeric",
  hour: "2-digit", minute: "2-digit", timeZoneName: "short",
};
const toTheMinute = new Intl.DateTimeFormat(undefined, timeParts);
const toTheSecond = new Intl.DateTimeFormat(undefined, { ...timeParts, second: "2-digit" });
const localize = (part) => part.querySelectorAll("time[datetime]").forEach((time) => {
  const format = time.closest(".timeline") ? toTheSecond : toTheMinute;
  time.title = time.textContent;
  time.textContent = format.format(new Date(time.dateTime));
});
localize(document);

// A page that answered a form takes its own address, so that a reload does not send the form again.
each("[data-address]", (part) => history.replaceState(null, "", part.dataset.address));

each("[data-copy]", (button) => button.addEventListener("click", async () => {
  const field = document.getElementById(button.dataset.copy);
  field.select();
  await navigator.clipboard.writeText(field.value);
  button.textContent = "Copied";
}));

// A second click on a slow form would do the deed twice.
each("form[method=post]", (form) => {
  let isSent = false;
  addEventListener("pageshow", () => { isSent = false; });
  form.addEventListener("submit", (event) => {
    if (isSent) event.preventDefault();
    isSent = true;
  });
});

// A date means that day in the reader's zone, whose distance from UTC depends on the date.
each("input[data-day]", (field) => field.form.addEventListener("formdata", ({ formData }) => {
  if (!field.value) return;
  const midnight = new Date(`${field.value}T00:00`);
  if (field.dataset.day === "end") midnight.setDate(midnight.getDate() + 1);
  formData.set(`${field.name}_zone`, -midnight.getTimezoneOffset());
}));

// The server never sees an address's fragment, which says where on the page the reader was.
each("input[name=next]", (field) => { if (!field.value.includes("#")) field.value += location.hash; });

// A download leaves the page as it was, so its counts are asked for again.
each("[data-counts]:has([data-left])", (part) => {
  async function refresh() {
    const reply = await fetch(part.dataset.counts).then((r) => r.json()).catch(() => null);
    part.querySelectorAll("[data-left]").forEach((count, i) => {
      if (reply?.files) count.textContent = reply.files[i].downloads_left;
    });
  }
  part.addEventListener("click", (event) => {
    if (!event.target.closest("a")) return;
    if (event.detail > 1) event.preventDefault();
    else for (const pause of [300, 1500, 5000, 20000]) setTimeout(refresh, pause);
  });
  addEventListener("focus", refresh);
  addEventListener("pageshow", (event) => event.persisted && refresh());
});

// It slows down, and gives up within an hour, so that a forgotten tab lets its session end.
async function keepAsking(isDone) {
  for (let pause = 500; pause < 60000; pause *= 1.02) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (await isDone().catch(() => false)) return;
  }
}

// Reloads a job's page once the job has moved on.
each("[data-follow]", (part) => keepAsking(async () => {
  const progress = await (await fetch(part.dataset.follow)).json();
  if (progress.events === Number(part.dataset.seen)) return false;
  location.reload();
  return true;
}));

// A task's page renews only its live parts: a reload would lose the token, and what was typed.
const readAgain = () => new Promise((resolve, reject) => {
  const request = Object.assign(new XMLHttpRequest(), { onerror: reject });
  request.open("GET", location.pathname);
  request.responseType = "document";
  request.onload = () => resolve(request.response);
  request.send();
});
if (document.querySelector("[data-may-change]")) keepAsking(async () => {
  const fresh = await readAgain();
  localize(fresh);
  each("[data-live]", (part) => {
    const now = fresh.getElementById(part.id);
    if (now && !now.isEqualNode(part)) part.replaceChildren(...now.childNodes);
  });
  return !document.querySelector("[data-may-change]");
});

// A draft outlives a look at another page. It stays in this tab, and goes with its form or session.
if (!document.querySelector(".account")) sessionStorage.clear();
each("[data-draft]", (field) => {
  const key = field.form.elements.csrf.value + field.form.getAttribute("action");
  field.value ||= sessionStorage.getItem(key) ?? "";
  field.addEventListener("input", () => sessionStorage.setItem(key, field.value));
  field.form.addEventListener("submit", () => sessionStorage.removeItem(key));
});

// The file is the request's whole body, so the browser streams it from the disk.
function upload(file, csrf, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/inputs?name=${encodeURIComponent(file.name)}`);
    request.setRequestHeader("X-CSRF-Token", csrf);
    request.setRequestHeader("Accept", "application/json");
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(Math.floor(100 * event.loaded / event.total));
    request.onerror = () => reject(new Error("the connection was lost, or the file is past the limit"));
    request.onload = () => request.status === 201
      ? resolve(request.response)
      : reject(new Error(request.response?.detail ?? `the server answered ${request.status}`));
    request.send(file);
  });
}

function addFurtherFile(slot, input) {
  const label = Object.assign(document.createElement("label"), { className: "choice" });
  const box = { type: "checkbox", name: `more.${input.id}.${slot}`, value: input.id, checked: true };
  label.append(Object.assign(document.createElement("input"), box), ` and ${input.name}`);
  document.getElementById(`further.${slot}`).append(label);
}

// data-upload names the form's slot that the new files fill. With none, the page is loaded again.
each("[data-upload]", (field) => field.addEventListener("change", async () => {
  const status = document.getElementById(field.getAttribute("aria-describedby"));
  const list = document.getElementById(`input.${field.dataset.upload}`);
  status.classList.remove("notice", "bad");
  if (list) {
    list.value = "";
    document.getElementById(`further.${field.dataset.upload}`).replaceChildren();
  }
  for (const file of field.files) {
    try {
      const input = await upload(file, field.dataset.csrf, (percent) => {
        status.textContent = `Uploading ${file.name}: ${percent || 0}%`;
      });
      status.textContent = `Uploaded ${input.name}.`;
      if (list?.value) addFurtherFile(field.dataset.upload, input);
      else list?.add(new Option(input.name, input.id, false, true), 1);
    } catch (error) {
      status.classList.add("notice", "bad");
      status.textContent = `${file.name} was not uploaded: ${error.message}.`;
      field.value = "";
      return;
    }
  }
  if (!list) location.assign("/inputs");
}));
