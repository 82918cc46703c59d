import { DeviceError } from '../../core/errors.js';
import type { Device } from './device.js';

const FILTERS = ['validation', 'internal', 'out-of-memory'] as const;

export const USE_LESS_MEMORY = 'Use a smaller batch or narrower layers, or train on the CPU.';

/** WebGPU reports failures late, and otherwise goes on with zeros. This turns the first one into an error. */
export class ErrorScope {
  readonly #device: Device;
  #failure?: Error;
  #reports: Promise<void> = Promise.resolve();

  constructor(device: Device) {
    this.#device = device;
  }

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  /** Runs `work`, and listens for what the device makes of it. */
  capture<T>(work: () => T): T {
    const { handle } = this.#device;
    for (const filter of FILTERS) handle.pushErrorScope(filter);
    try {
      return work();
    } finally {
      // Innermost first: a failed allocation is the cause of the invalid calls that follow it.
      for (const filter of FILTERS.toReversed()) {
        const report = handle.popErrorScope().catch(() => null);
        this.#reports = this.#reports.then(async () => {
          const error = await report;
          if (error) this.#failure ??= explain(filter, error);
        });
      }
    }
  }

  /** Throws if a failure is known. */
  check(): void {
    const { reason } = this.#device.loss;
    if (reason !== undefined) this.#failure ??= lost(reason);
    if (this.#failure) throw this.#failure;
  }

  /** Waits for `request` and for all reports. A request that was valid fails only if the device is gone. */
  async waitFor(request: Promise<unknown>): Promise<void> {
    const refusal = await request.then(
      () => undefined,
      (error: Error) => error,
    );
    await this.#reports;
    this.check();
    if (refusal) this.#failure = lost(refusal.message);
    this.check();
  }
}

function explain(filter: GPUErrorFilter, cause: GPUError): DeviceError {
  const message =
    filter === 'out-of-memory'
      ? `The GPU ran out of memory. ${USE_LESS_MEMORY}`
      : `The GPU refused the training step: ${cause.message.trim()}\nLeave the backend unset to train on the CPU.`;
  return new DeviceError(message, { cause });
}

function lost(reason: string): DeviceError {
  return new DeviceError(
    `The GPU was lost (${reason.trim().replace(/\.$/, '')}). Resume from the last checkpoint, on any backend.`,
  );
}
