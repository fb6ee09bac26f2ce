const steps = [...document.querySelectorAll("section")];
const [back, go, next] = ["back", "go", "next"].map((id) => document.getElementById(id));
let at = 0;

function show(wanted) {
  at = Math.max(0, Math.min(steps.length - 1, wanted));
  steps.forEach((step, index) => step.classList.toggle("shown", index === at));
  go.selectedIndex = at;
  back.disabled = at === 0;
  next.disabled = at === steps.length - 1;
  history.replaceState(null, "", "#" + (at + 1));
}

steps.forEach((step, index) => go.add(new Option(`${index + 1}\u2003\u2003\u2003${step.querySelector("span").textContent.slice(0, 70)}`)));
back.onclick = () => show(at - 1);
next.onclick = () => show(at + 1);
go.onchange = () => show(go.selectedIndex);
onkeydown = (event) => {
  const isFree = event.target === document.body;
  const to = {
    ArrowLeft: at - 1, PageUp: at - 1, ArrowRight: at + 1, PageDown: at + 1,
    " ": isFree ? at + 1 : undefined, Home: 0, End: steps.length,
  }[event.key];
  if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show(to);
};
onhashchange = () => show((parseInt(location.hash.slice(1)) || 1) - 1);
document.body.className = "stepping";
document.querySelector("nav").hidden = false;
onhashchange();
