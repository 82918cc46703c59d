import { gelu, noisyRelu, relu, selu, sigmoid, silu, tanh } from '../nn/activations.js';
import { heInit, type Initializer, lecunInit } from '../nn/initializers.js';
import type { Layer } from '../nn/scope.js';

/** The activations that a recipe can name, each with the initializer that keeps a signal's variance through it. */
export const ACTIVATION_LAYERS = {
  relu: { layer: relu, initializer: heInit },
  tanh: { layer: tanh, initializer: lecunInit },
  sigmoid: { layer: sigmoid, initializer: lecunInit },
  'noisy-relu': { layer: noisyRelu, initializer: heInit },
  gelu: { layer: gelu, initializer: heInit },
  selu: { layer: selu, initializer: lecunInit },
  silu: { layer: silu, initializer: heInit },
} satisfies Record<string, { layer: Layer; initializer: Initializer }>;

export type ActivationName = keyof typeof ACTIVATION_LAYERS;
export const ACTIVATIONS = Object.keys(ACTIVATION_LAYERS) as readonly ActivationName[];
