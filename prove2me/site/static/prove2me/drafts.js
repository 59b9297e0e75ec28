// Keeps what is being typed into a box across a reload or Back, in this tab and for this account only.

const account = document.querySelector("meta[name=account]").content;
const keyOf = (box) => `draft ${location.pathname} ${box.form.getAttribute("action")} ${box.name}`;
const boxesIn = (root) => root.querySelectorAll("textarea[name]:not([readonly])");

if (account && sessionStorage.getItem("account") !== account) {
  sessionStorage.clear();
  sessionStorage.setItem("account", account);
}

for (const box of account ? boxesIn(document) : []) {
  const draft = JSON.parse(sessionStorage.getItem(keyOf(box)));
  // A box that starts from another text now has been saved since.
  if (draft?.from === box.defaultValue) box.value = draft.text;
}

addEventListener("input", ({ target: box }) => {
  if (box.matches("form textarea[name]")) sessionStorage.setItem(keyOf(box), JSON.stringify({ from: box.defaultValue, text: box.value }));
});

// From here on the server has the text, and shows it again if it refuses.
addEventListener("submit", ({ target: form }) => {
  if (form.getAttribute("action") === "/logout") sessionStorage.clear();
  for (const box of boxesIn(form)) sessionStorage.removeItem(keyOf(box));
});
