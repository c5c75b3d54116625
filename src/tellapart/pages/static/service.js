// Trying the service's routes from its docs page.

async function send(form) {
  const given = [...form.querySelectorAll("[data-query]")].filter((input) => input.value);
  const query = new URLSearchParams(given.map((input) => [input.dataset.query, input.value]));
  const token = document.getElementById("token")?.value;
  const response = await fetch(`${form.dataset.path}?${query}`, {
    method: form.dataset.method,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: form.dataset.method === "post" ? new FormData(form) : undefined,
  });
  return `${response.status} ${response.statusText}\n${JSON.stringify(await response.json(), null, 2)}`;
}

for (const form of document.querySelectorAll("[data-path]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const answer = Object.assign(form.querySelector("pre"), { hidden: false, textContent: "Waiting…" });
    answer.textContent = await send(form).catch((error) => `No answer: ${error.message}`);
  });
}
