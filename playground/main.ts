// Joins the controls and the results to the worker that does the work.

import { proxy, wrap } from 'comlink';
import { byId, coalesced, element } from './dom.js';
import type { Choices, RunEvent, Source } from './messages.js';
import { DataPanel } from './views/data-panel.js';
import { showCode, showProblem, showStatus } from './views/notices.js';
import { RecipePanel } from './views/recipe-panel.js';
import { Results } from './views/results.js';
import type { Session } from './worker/session.js';

const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
worker.onerror = () =>
  showProblem(new Error('The part of this page that trains has stopped. Reload the page.'));
const session = wrap<Session>(worker);

const replan = coalesced(plan);
const dataPanel = new DataPanel(open, replan);
const recipePanel = new RecipePanel(replan);
const results = new Results(session);
const listener = proxy((event: RunEvent): void => results.show(event));
const trainButton = byId<HTMLButtonElement>('train');
const slow = byId<HTMLInputElement>('slow');
let dataName = '';
/** The sources that are being read. Training waits, since its settings are about to change. */
let reading = 0;

function choices(): Choices {
  return { ...dataPanel.choices, ...recipePanel.choices };
}

async function open(source: Source): Promise<void> {
  showProblem();
  showStatus('Reading…');
  setReading(1);
  try {
    const data = await session.open(source);
    if (!data) return;
    dataName = data.name;
    dataPanel.show(data, source);
    await results.showData(data);
    await plan();
    showStatus('Ready to train');
  } catch (error) {
    showStatus('Kept the earlier data');
    showProblem(error);
  } finally {
    setReading(-1);
  }
}

function setReading(change: number): void {
  reading += change;
  trainButton.ariaDisabled = String(reading > 0);
  document.body.classList.toggle('reading', reading > 0);
}

async function plan(): Promise<void> {
  showCode(choices());
  try {
    const planned = await session.plan(choices());
    dataPanel.showPlan(planned);
    recipePanel.showPlan(planned);
    showProblem();
  } catch (error) {
    showProblem(error);
  }
}

async function train(): Promise<void> {
  if (reading > 0) return;
  showProblem();
  showStatus('Training…');
  setTraining(true);
  try {
    session.setSlowed(slow.checked);
    await session.train(choices(), listener);
  } catch (error) {
    const isStopped = (error as Error).name === 'AbortError';
    showStatus(isStopped ? 'Stopped' : 'Training failed');
    if (!isStopped) showProblem(error);
  } finally {
    setTraining(false);
  }
}

/** One button starts and stops, so that it keeps the focus. */
function setTraining(isTraining: boolean): void {
  document.body.classList.toggle('training', isTraining);
  trainButton.textContent = isTraining ? 'Stop' : 'Train';
  trainButton.type = isTraining ? 'button' : 'submit';
  trainButton.onclick = isTraining ? () => session.stop() : null;
}

async function download(): Promise<void> {
  const file = await session.modelFile();
  if (!file) return;
  const href = URL.createObjectURL(file);
  element('a', { href, download: `${dataName.split('.')[0] || 'model'}.safetensors` }).click();
  URL.revokeObjectURL(href);
}

async function offerNamedSets(): Promise<void> {
  const sets: Record<string, string[]> = await (await fetch('sets.json')).json();
  for (const [name, paths] of Object.entries(sets)) dataPanel.offer(name, paths);
}

byId('settings').onsubmit = (event) => {
  event.preventDefault();
  // On a phone, the curves lie below the settings.
  byId('run').scrollIntoView({ block: 'nearest' });
  train();
};
byId('download').onclick = download;
slow.onchange = () => session.setSlowed(slow.checked);
offerNamedSets().catch(showProblem);
await open({ name: 'digits' });
if (dataName === 'digits') await train();
