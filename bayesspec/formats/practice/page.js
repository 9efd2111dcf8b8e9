// The controls of a practice page. WORDS is put before this, with reading.js.
function uncover(part) {
  part.hidden = false;
  part.focus();
}

function enliven(exercise) {
  const all = name => [...exercise.querySelectorAll(`:scope > ${name}`)];
  const [form] = all("form"), [status] = all(".reply"), [hint] = all(".hint"), steps = all(".told");
  const [askHint] = all("p > .ask-hint"), [askStep] = all("p > .ask-step");
  askHint?.addEventListener("click", () => { uncover(hint); askHint.hidden = true; });
  askStep?.addEventListener("click", () => {
    uncover(steps.shift());
    askStep.textContent = steps.length > 1 ? askStep.dataset.next : askStep.dataset.last;
    askStep.hidden = !steps.length;
  });
  if (!form) return;
  const input = form.querySelector("input"), [unread, blank, ...replies] = all("template");
  const isRight = place => !!replies[place].content.querySelector(".is-right");
  input.addEventListener("input", () => { status.replaceChildren(); input.removeAttribute("aria-invalid"); });
  form.addEventListener("submit", event => {
    event.preventDefault();
    let reply = unread;
    try {
      reply = replies[replyTo(input.value, JSON.parse(form.dataset.lookup), WORDS, isRight)] ?? blank;
    } catch (failure) {
      if (!(failure instanceof RangeError)) throw failure;
    }
    status.replaceChildren(reply.content.cloneNode(true));
    input.setAttribute("aria-invalid", !status.querySelector(".is-right"));
  });
  // A finger may choose an option itself, in place of typing its letter.
  const options = [...exercise.previousElementSibling?.querySelectorAll(':scope[type="A"] > li') ?? []];
  options.forEach((option, n) => option.addEventListener("click", () => {
    input.value = "ABCDEFGH"[n];
    form.requestSubmit();
  }));
}

document.querySelectorAll(".exercise").forEach(enliven);
document.querySelectorAll(".form").forEach((form, n, forms) => {
  form.hidden = n > 0;
  form.querySelectorAll(".another").forEach(button => {
    button.hidden = forms.length < 2;
    button.addEventListener("click", () => {
      const next = forms[(n + 1) % forms.length];
      form.hidden = true;
      next.hidden = false;
      next.querySelector(".which").focus();
    });
  });
});
