import { HYPERPARAMETERS, hasEffect, type Recipe, type TrainingPlan } from 'steepest';
import { byId, element, labelled } from '../dom.js';
import type { RecipeChoices } from '../messages.js';
import { Layers } from './layers.js';

/** The hyperparameters that have a control, with their labels, under the id of the element that holds them. */
const LAYOUT: Record<string, { readonly [Name in keyof Recipe]?: string }> = {
  network: { activation: 'Activation', loss: 'Loss' },
  training: {
    optimizer: 'Optimizer',
    lr: 'Learning rate',
    schedule: 'Schedule',
    epochs: 'Epochs',
    decayRate: 'Decay factor',
    decaySteps: 'Decay steps',
    momentum: 'Momentum',
  },
  more: {
    preset: 'Preset',
    batchSize: 'Batch size',
    weightDecay: 'Weight decay',
    dropout: 'Dropout',
    labelSmoothing: 'Label smoothing',
    networks: 'Ensemble size',
    warmup: 'Warm-up share',
    validation: 'Validation share',
    patience: 'Patience',
    seed: 'Seed',
  },
};

/** The recipe's controls. Each shows what the library would choose for the data, until the user sets it. */
export class RecipePanel {
  readonly #controls = new Map<keyof Recipe, HTMLInputElement | HTMLSelectElement>();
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
    const settings = Object.entries(LAYOUT).flatMap(([group, labels]) =>
      Object.entries(labels).map(([name, label]) => ({ name: name as keyof Recipe, label, group })),
    );
    for (const { name, label, group } of settings) {
      const {
        type: { choices },
        help,
      } = HYPERPARAMETERS[name];
      const control = choices
        ? element('select', {}, ...choices.map((choice) => new Option(choice)))
        : element('input', { type: 'number', min: '0', step: 'any' });
      control.oninput = () => {
        if (control.value === '') this.#set.delete(name);
        else this.#set.set(name, choices ? control.value : Number(control.value));
        if (control.value === 'lbfgs') this.#set.delete('hidden');
      };
      control.onchange = changed;
      control.title = help;
      this.#controls.set(name, control);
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
    for (const [name, control] of this.#controls) {
      if (this.#set.has(name) || control.value === String(recipe[name])) continue;
      control.value = String(recipe[name]);
      // A plan can arrive just as the user moves into a field. What they type must still replace its value.
      if (control === document.activeElement && control instanceof HTMLInputElement) control.select();
    }
    this.#mark();
  }

  get choices(): RecipeChoices {
    const set = Object.fromEntries(this.#set);
    // Model selection could put another recipe in place of the one on show, and embeddings would hide its first layer.
    return {
      ...Object.fromEntries([...this.#set].filter(([name]) => hasEffect(name, set))),
      rehearse: false,
      numberEmbedding: 0,
      categoryEmbedding: 0,
      inputDecay: 0,
      outOfFold: false,
    };
  }

  #mark(): void {
    const recipe = { ...this.#planned, ...Object.fromEntries(this.#set) };
    for (const [name, control] of this.#controls) {
      const field = control.parentElement as HTMLElement;
      field.hidden = !hasEffect(name, recipe);
      field.classList.toggle('set', this.#set.has(name));
    }
    byId('reset').ariaDisabled = String(this.#set.size === 0);
  }
}
