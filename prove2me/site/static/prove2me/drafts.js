// Keeps what is entered into a form across a reload or Back, in this tab and for this account only.

const SECRET = "[type=password], [autocomplete$=password], [autocomplete=one-time-code]";
const KEPT = `form[method=post] :is(input, select, textarea)[name]:not([type=hidden], [type=file], [readonly], ${SECRET})`;

const account = document.querySelector("meta[name=account]").content;
const keyOf = (field) => `draft ${account} ${location.pathname} ${field.form.getAttribute("action")} ${field.name}`;
const isChoice = (field) => field.matches("select, [type=radio], [type=checkbox]");

function optionsOf(field) {
  return [...(field.options ?? field.form.querySelectorAll(`[name="${CSS.escape(field.name)}"]`))];
}

function entered(field) {
  return isChoice(field) ? optionsOf(field).filter((each) => each.matches(":checked")).map((each) => each.value) : field.value;
}

// A draft is dropped once this differs: the field has been saved since, or a choice such as Confirm was about another text.
function basisOf(field) {
  if (!isChoice(field)) return field.defaultValue;
  const defaults = optionsOf(field).filter((each) => each.defaultChecked || each.defaultSelected);
  return JSON.stringify([field.form.querySelector("[name=digest]")?.value, defaults.map((each) => each.value)]);
}

function restore(field, value) {
  if (field.options) for (const option of field.options) option.selected = value.includes(option.value);
  else if (isChoice(field)) field.checked = value.includes(field.value);
  else field.value = value;
  field.form.dataset.edited = "";
  field.closest("details")?.setAttribute("open", "");
}

if (account && sessionStorage.getItem("account") !== account) {
  sessionStorage.clear();
  sessionStorage.setItem("account", account);
}

for (const field of document.querySelectorAll(KEPT)) {
  const draft = JSON.parse(sessionStorage.getItem(keyOf(field)));
  if (draft?.basis === basisOf(field)) restore(field, draft.value);
}

addEventListener("input", ({ target: field }) => {
  if (!field.matches(KEPT)) return;
  field.form.dataset.edited = "";
  sessionStorage.setItem(keyOf(field), JSON.stringify({ basis: basisOf(field), value: entered(field) }));
});

// From here on the server has it, and shows it again if it refuses.
addEventListener("submit", ({ target: form }) => {
  if (form.getAttribute("action") === "/logout") sessionStorage.clear();
  for (const field of form.querySelectorAll(KEPT)) sessionStorage.removeItem(keyOf(field));
});
