import {
  ACTIVATIONS,
  LOSSES,
  OPTIMIZERS,
  PRESETS,
  type Recipe,
  SCHEDULES,
  STEP_PARTS,
  type TrainingPlan,
} from 'steepest';
import { byId, element, labelled } from '../dom.js';
import type { RecipeChoices } from '../messages.js';
import { Layers } from './layers.js';

interface Setting {
  readonly part: keyof Recipe;
  readonly label: string;
  /** The id of the element that holds it. */
  readonly group: string;
  /** Without any, it is a number. */
  readonly choices?: readonly string[];
  /** Whether it has any effect beside the rest of the recipe. */
  readonly applies?: (recipe: Partial<Recipe>) => boolean;
}

const hasHidden: Setting['applies'] = ({ hidden }) => hidden?.length !== 0;
const decays: Setting['applies'] = ({ schedule }) => schedule === 'exponential';

const SETTINGS: readonly Setting[] = [
  { part: 'activation', label: 'Activation', group: 'network', choices: ACTIVATIONS, applies: hasHidden },
  { part: 'loss', label: 'Loss', group: 'network', choices: LOSSES },
  { part: 'optimizer', label: 'Optimizer', group: 'descent', choices: OPTIMIZERS },
  { part: 'lr', label: 'Learning rate', group: 'descent' },
  { part: 'schedule', label: 'Rate decay', group: 'descent', choices: SCHEDULES },
  { part: 'epochs', label: 'Epochs', group: 'descent' },
  { part: 'decayRate', label: 'Multiply the rate by', group: 'descent', applies: decays },
  { part: 'decaySteps', label: 'Over so many steps', group: 'descent', applies: decays },
  { part: 'momentum', label: 'Momentum', group: 'descent', applies: ({ optimizer }) => optimizer === 'sgd' },
  { part: 'preset', label: 'Preset', group: 'more', choices: PRESETS },
  { part: 'batchSize', label: 'Batch size', group: 'more' },
  { part: 'weightDecay', label: 'Weight decay', group: 'more' },
  { part: 'dropout', label: 'Dropout', group: 'more', applies: hasHidden },
  { part: 'labelSmoothing', label: 'Label smoothing', group: 'more' },
  { part: 'networks', label: 'Networks averaged', group: 'more', applies: hasHidden },
  { part: 'warmup', label: 'Warm-up share', group: 'more' },
  { part: 'validation', label: 'Held-out share', group: 'more' },
  { part: 'patience', label: 'Patience', group: 'more' },
  { part: 'seed', label: 'Seed', group: 'more' },
];

function hasEffect({ part, applies }: Setting, recipe: Partial<Recipe>): boolean {
  if (recipe.optimizer === 'lbfgs' && STEP_PARTS.some((name) => name === part)) return false;
  return applies?.(recipe) ?? true;
}

/** The recipe's controls. Each shows what the library would choose for the data, until the user sets it. */
export class RecipePanel {
  readonly #controls = new Map<Setting, HTMLInputElement | HTMLSelectElement>();
  readonly #set = new Map<keyof Recipe, unknown>();
  readonly #layers: Layers;
  #planned: Partial<Recipe> = {};

  constructor(onChange: () => void) {
    const changed = (): void => {
      this.#mark();
      onChange();
    };
    this.#layers = new Layers((widths) => {
      this.#set.set('hidden', widths);
      // L-BFGS solves linear models only, so the later choice wins, here and below.
      if (this.#set.get('optimizer') === 'lbfgs') this.#set.delete('optimizer');
      changed();
    });
    for (const setting of SETTINGS) {
      const { part, label, group, choices } = setting;
      const control = choices
        ? element('select', {}, ...choices.map((choice) => new Option(choice)))
        : element('input', { type: 'number', min: '0', step: 'any' });
      control.oninput = () => {
        if (control.value === '') this.#set.delete(part);
        else this.#set.set(part, choices ? control.value : Number(control.value));
        if (control.value === 'lbfgs') this.#set.delete('hidden');
      };
      control.onchange = changed;
      this.#controls.set(setting, control);
      byId(group).append(labelled(label, control));
    }
    byId('reset').onclick = () => {
      this.#set.clear();
      changed();
    };
  }

  showPlan({ recipe, inputs, outputs }: TrainingPlan): void {
    this.#planned = recipe;
    this.#layers.showEnds(inputs, outputs);
    if (!this.#set.has('hidden') && recipe.hidden !== 'custom') this.#layers.show(recipe.hidden);
    for (const [{ part }, control] of this.#controls) {
      if (this.#set.has(part) || control.value === String(recipe[part])) continue;
      control.value = String(recipe[part]);
      // A plan can arrive just as the user moves into a field. What they type must still replace its value.
      if (control === document.activeElement && control instanceof HTMLInputElement) control.select();
    }
    this.#mark();
  }

  get choices(): RecipeChoices {
    const set = Object.fromEntries(this.#set);
    const idle = SETTINGS.filter((setting) => !hasEffect(setting, set)).map(({ part }) => part);
    // A rehearsal could put another recipe in place of the one on show.
    return {
      ...Object.fromEntries([...this.#set].filter(([part]) => !idle.includes(part))),
      rehearse: false,
    };
  }

  #mark(): void {
    const recipe = { ...this.#planned, ...Object.fromEntries(this.#set) };
    for (const [setting, control] of this.#controls) {
      const field = control.parentElement as HTMLElement;
      field.hidden = !hasEffect(setting, recipe);
      field.classList.toggle('set', this.#set.has(setting.part));
    }
    byId('reset').ariaDisabled = String(this.#set.size === 0);
  }
}
