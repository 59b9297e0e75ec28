// Conveniences only: every page works without them.

const RETRY_MILLISECONDS = 3000;

// The server holds a request with `wait` until the verdict is in, or the time is up.
async function followUnfinished() {
  const address = new URL(location);
  address.searchParams.set("wait", "10");
  while (document.querySelector("main[data-unfinished]")) {
    try {
      const reply = await fetch(address);
      if (reply.status >= 500) throw new Error(reply.statusText);
      show(new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("main"));
    } catch {
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
  }
}

function show(fresh) {
  const current = document.querySelector("main");
  const news = (main) => main.querySelector("[data-news]")?.parentElement;
  if (fresh.hasAttribute("data-unfinished")) {
    // Only the news, so that the reader keeps their selection and focus.
    news(current).replaceWith(news(fresh));
  } else {
    // A page with an editor marks the part that changes, so that what is being typed stays.
    const [before, after] = [current, fresh].map((main) => main.querySelector("[data-result]"));
    current.removeAttribute("data-unfinished");
    if (before && after) {
      before.replaceChildren(...after.cloneNode(true).childNodes);
    } else {
      current.replaceWith(fresh);
      offerCopying();
    }
    document.getElementById("announcer").textContent = news(fresh)?.textContent ?? "";
  }
}

function offerCopying() {
  for (const button of document.querySelectorAll("[data-copy]")) {
    button.hidden = !navigator.clipboard;
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
      button.textContent = "Copied";
    });
  }
}

function closeMenuOnLeaving() {
  const menu = document.querySelector(".menu");
  if (!menu) return;
  addEventListener("click", (event) => menu.contains(event.target) || menu.removeAttribute("open"));
  addEventListener("keydown", (event) => event.key === "Escape" && menu.removeAttribute("open"));
}

// A browser may keep a whole page for the Back button, with statuses that have changed since.
function refreshOnReturn() {
  const hasTyping = () => document.querySelector("form[data-edited]"); // drafts.js marks it
  addEventListener("pageshow", (event) => event.persisted && !hasTyping() && location.reload());
}

refreshOnReturn();
offerCopying();
closeMenuOnLeaving();
followUnfinished();
