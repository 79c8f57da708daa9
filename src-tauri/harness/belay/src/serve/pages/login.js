// Trades a token for a cookie. The token comes in the link's fragment, which a browser sends nowhere.

/** `ui/src/host/admission.ts` reads it. */
const PROOF = "belay.proof";

/** @param {string} text A link or a token; with neither, the cookie that the browser has is tried. */
async function signIn(text) {
  const token = text.trim().replace(/^.*#token=/, "");
  const headers = { "Belay-Proof": localStorage.getItem(PROOF) ?? "" };
  if (!/^[!-~]*$/.test(token)) return refuse("That is not a link or a token: it holds a space or an unusual letter.");
  if (token) headers.Authorization = `Bearer ${token}`;
  const answer = await fetch("/login", { method: "POST", headers }).catch(() => null);
  if (!answer) return refuse("Belay does not answer. Is it still running?");
  const words = await answer.text();
  if (!answer.ok) return refuse(token || answer.status !== 401 ? words : "");
  if (words) localStorage.setItem(PROOF, words);
  location.replace("/");
}

/** @param {string} problem */
function refuse(problem) {
  document.querySelector("main").hidden = false;
  document.querySelector("#problem").textContent = problem;
}

function followLink() {
  const fragment = location.hash;
  history.replaceState(null, "", location.pathname);
  void signIn(fragment.startsWith("#token=") ? fragment : "");
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  void signIn(document.querySelector("#token").value);
});
addEventListener("hashchange", followLink);
followLink();
