// Names and errors come from workers and from users' code, so they are only ever set as text.

const POLL_MS = 1000;
const PATIENCE_MS = 10000;

const element = (id) => document.getElementById(id);
const number = (value, maximumFractionDigits = 0) => value.toLocaleString("en", { maximumFractionDigits });

// Text that has not changed is left alone, so that it can be selected and copied.
function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function fill(body, rows) {
  body.closest("section").hidden = rows.length === 0;
  while (body.rows.length > rows.length) body.deleteRow(-1);
  rows.forEach((texts, index) => {
    const row = body.rows[index] ?? body.insertRow();
    texts.forEach((text, column) => write(row.cells[column] ?? row.insertCell(), text));
  });
}

function duration(seconds) {
  const whole = Math.ceil(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  if (hours > 0) return `${number(hours)} h ${minutes} min`;
  return minutes > 0 ? `${minutes} min ${whole % 60} s` : `${whole} s`;
}

function obstacle(reason) {
  if (reason.lacks) return `would need ${reason.lacks}`;
  return reason.unable ? `cannot run it: ${reason.unable}` : "failed tasks that others finished";
}

function phase(task) {
  const names = { preparing: "preparing its data", overlap: "measuring overlap", bayes_error: "finding the Bayes error" };
  const { folds } = task.phase;
  return folds ? `${folds.done} of ${folds.total} folds done` : names[task.phase];
}

function state({ pending, workers, waiting, waiting_for_python, disagreements }) {
  const sentences = [pending === 0 ? "Finished." : workers.length > 0 ? "Running." : "Waiting for workers."];
  if (waiting_for_python > 0) {
    sentences.push(`Tasks that need a worker started with --allow-python: ${number(waiting_for_python)}.`);
  }
  for (const { model, tasks, worker, reason } of waiting.filter(({ reason }) => reason !== "needs_python")) {
    const [noun, verb] = tasks === 1 ? ["task", "needs"] : ["tasks", "need"];
    sentences.push(`${number(tasks)} ${noun} of ${model} ${verb} another worker, as ${worker} ${obstacle(reason)}.`);
  }
  if (disagreements > 0) sentences.push(`Tasks that ran twice and disagreed: ${number(disagreements)}.`);
  return sentences.join(" ");
}

function show(status) {
  const { name, total, pending, spared, workers, findings } = status;
  const finished = total - pending - spared;
  const atMost = status.is_adaptive && pending > 0 ? "at most " : "";
  document.title = `${Math.floor((100 * (total - pending)) / total)}% ${name} · bakeoff`;
  element("bar").value = (total - pending) / total;
  element("spared").parentElement.hidden = !status.is_adaptive;
  const isBehind = findings && findings.finished < finished;
  const texts = {
    name,
    state: state(status),
    finished: `${number(finished)} of ${atMost}${number(total - spared)}`,
    spared: number(spared),
    failed: number(status.failed),
    rate: number(status.tasks_per_second, status.tasks_per_second < 10 ? 2 : 0),
    left: status.seconds_left === null ? "–" : atMost + duration(status.seconds_left),
    crew: number(workers.length),
    ranking: findings?.ranking ?? "Reading the results…",
    "ranking-age": isBehind ? `As of task ${number(findings.finished)}.` : "",
  };
  for (const [id, text] of Object.entries(texts)) write(element(id), text);

  fill(element("running"), status.running.map((task) => [task.task, task.worker, duration(task.seconds), phase(task)]));
  fill(element("causes"), (findings?.causes ?? []).map(([cause, count]) => [cause, number(count)]));
  fill(element("failures"), status.failures.map(({ task, cause }) => [task, cause]));
  fill(
    element("workers"),
    workers.map((worker) => [
      worker.name,
      worker.host,
      number(worker.threads),
      number(worker.finished),
      worker.running.join("\n") || "–",
    ]),
  );
}

async function fetchStatus() {
  const response = await fetch("status.json", { signal: AbortSignal.timeout(PATIENCE_MS) });
  return response.ok ? response.json() : null;
}

for (let hasFinished = false; ; ) {
  const status = await fetchStatus().catch(() => null);
  document.body.classList.toggle("stale", !status && !hasFinished);
  if (status) {
    show(status);
    hasFinished = status.pending === 0;
  } else if (!hasFinished) {
    write(element("state"), "The coordinator does not answer: the run has ended or stopped. Trying again.");
  }
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
