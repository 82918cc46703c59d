import { DeviceError } from '../../core/errors.js';
import { rowsOf } from '../../graph/interpreter.js';
import { isVariable } from '../../graph/leaves.js';
import type { Clock } from '../../graph/primitives.js';
import type { Tensor } from '../../graph/tensor.js';
import type { Plan } from '../../plan/plan.js';
import { isMatmul } from '../../plan/roles.js';
import type { Batch } from '../backend.js';
import { BufferPool, type Place, tooLarge, WORD, writeBuffer } from './buffer-pool.js';
import { COMPUTE_STAGE, type Device, USAGE } from './device.js';
import { uploadInputs } from './device-inputs.js';
import { orderDispatches } from './dispatches.js';
import { USE_LESS_MEMORY } from './error-scope.js';
import { Slots } from './slots.js';
import { type HostBuffer, storedAlike } from './uploads.js';
import { generateShaders } from './wgsl/shader.js';

export interface Specification {
  /** A batch like those to come. */
  readonly sample: Batch;
  /** The most rows that a batch will have. */
  readonly capacity: number;
  /** Whether all batches will come from the sample's data. */
  readonly isResident: boolean;
}

/** A submission ends at any of these, so that it stays far below the driver's time limit, and stopping is quick. */
const MAX_STEPS = 64;
const MAX_MULTIPLICATIONS = { hardware: 2 ** 33, software: 2 ** 25 };
const MAX_UPLOAD_WORDS = 2 ** 22;
/** The storage buffers that a shader binds beside the pools' buffers: the uploads and the inputs on the device. */
const OTHER_BINDINGS = 2;

/** A plan's pipelines and buffers for one kind of batch. It gathers steps, and submits many at once. */
export class CompiledPlan {
  readonly specification: Specification;
  readonly #handle: GPUDevice;
  readonly #plan: Plan;
  readonly #slots: Slots;
  readonly #places: ReadonlyMap<Tensor, Place>;
  readonly #dispatches: readonly { pipeline: GPUComputePipeline; grid: readonly [number, number] }[];
  readonly #bindings: GPUBindGroup;
  readonly #owned: GPUBuffer[] = [];
  /** The slots of each step of a submission, `#stepBytes` apart. */
  readonly #steps: readonly HostBuffer[];
  readonly #stepBytes: number;
  readonly #stepBuffer: GPUBuffer;
  readonly #staging: HostBuffer;
  readonly #uploadBuffer: GPUBuffer;
  #queuedSteps = 0;
  #queuedWords = 0;

  constructor(device: Device, plan: Plan, variables: BufferPool, specification: Specification) {
    const { handle, bufferBytes, fewestTiles, threads } = device;
    const { sample, capacity, isResident } = specification;
    const { dispatches, transposedViews } = orderDispatches(plan, capacity);
    const temporaries = [...plan.buffers].filter(
      (value) => !isVariable(value) && !transposedViews.has(value),
    );
    const scratch = new BufferPool(device, temporaries, capacity);
    const buffers = [...variables.buffers, ...scratch.buffers];
    this.specification = specification;
    this.#handle = handle;
    this.#plan = plan;
    this.#slots = new Slots(plan.uniforms);
    this.#places = new Map([...variables.places, ...scratch.places]);
    this.#owned.push(...scratch.buffers);
    try {
      if (buffers.length + OTHER_BINDINGS > handle.limits.maxStorageBuffersPerShaderStage) {
        throw new DeviceError(
          `This network needs more memory than the GPU lets one step use. ${USE_LESS_MEMORY}`,
        );
      }
      const inputs = uploadInputs(device, isResident ? plan.inputs : [], sample.data);
      this.#owned.push(inputs.buffer);
      const context = { plan, capacity, fewestTiles, threads, buffers, transposedViews, data: sample.data };
      const shaders = generateShaders(
        { ...context, places: this.#places, slots: this.#slots, inputStarts: inputs.starts },
        dispatches,
      );

      const steps = stepsPerSubmission(device, plan, capacity);
      const alignment = handle.limits.minUniformBufferOffsetAlignment;
      const stepBytes = Math.ceil((this.#slots.count * WORD) / alignment) * alignment;
      const allSlots = new ArrayBuffer(steps * stepBytes);
      this.#stepBytes = stepBytes;
      this.#steps = Array.from({ length: steps }, (_, at) => viewsOf(allSlots, at * stepBytes));
      this.#stepBuffer = this.#create(allSlots.byteLength, USAGE.uniform);

      const sampleWords = Math.max(this.#slots.uploadSize(sample), 1);
      if (sampleWords * WORD > bufferBytes) throw tooLarge('A batch', sampleWords * WORD, bufferBytes);
      // Sparse batches vary in size, so there is always room to spare.
      const batchWords = Math.ceil((sampleWords * capacity) / sample.rows);
      const uploadWords = Math.max(2 * batchWords, Math.min(steps * batchWords, MAX_UPLOAD_WORDS));
      this.#staging = viewsOf(
        new ArrayBuffer(Math.min(uploadWords, Math.floor(bufferBytes / WORD)) * WORD),
        0,
      );
      this.#uploadBuffer = this.#create(this.#staging.bytes.length, USAGE.storage);

      const bindings: Binding[] = [
        [
          { type: 'uniform', hasDynamicOffset: true },
          { buffer: this.#stepBuffer, size: stepBytes },
        ],
        [{ type: 'read-only-storage' }, { buffer: this.#uploadBuffer }],
        [{ type: 'read-only-storage' }, { buffer: inputs.buffer }],
        ...buffers.map((buffer): Binding => [{ type: 'storage' }, { buffer }]),
      ];
      const { group, layout } = bind(handle, bindings);
      this.#bindings = group;
      this.#dispatches = shaders.map(({ code, grid }) => {
        const compute = { module: handle.createShaderModule({ code }) };
        return { pipeline: handle.createComputePipeline({ layout, compute }), grid };
      });
    } catch (error) {
      this.destroy();
      throw error;
    }
  }

  /** Where an output of the last step, or a variable, lies. */
  placeOf(value: Tensor): Place {
    return this.#places.get(this.#plan.results.get(value) ?? value) as Place;
  }

  accepts(batch: Batch): boolean {
    const { sample, capacity, isResident } = this.specification;
    const alike = (name: string): boolean =>
      !batch.data[name] || storedAlike(batch.data[name], sample.data[name]);
    const canRead = batch.data === sample.data || (!isResident && Object.keys(sample.data).every(alike));
    return canRead && batch.rows <= capacity && this.#slots.uploadSize(batch) <= this.#staging.words.length;
  }

  /** Whether the next submission can take this batch too. */
  hasRoomFor(batch: Batch): boolean {
    const words = this.#queuedWords + this.#slots.uploadSize(batch);
    return this.#queuedSteps < this.#steps.length && words <= this.#staging.words.length;
  }

  get hasQueued(): boolean {
    return this.#queuedSteps > 0;
  }

  queue(batch: Batch, clock: Clock): void {
    this.#slots.fill(batch, clock, this.#steps[this.#queuedSteps++], this.#staging, this.#queuedWords);
    this.#queuedWords += this.#slots.uploadSize(batch);
  }

  /** Sends the queued steps. The device's queue keeps order, so the same buffers serve every submission. */
  submit(): void {
    const handle = this.#handle;
    writeBuffer(
      handle,
      this.#stepBuffer,
      0,
      this.#steps[0].bytes.subarray(0, this.#queuedSteps * this.#stepBytes),
    );
    writeBuffer(handle, this.#uploadBuffer, 0, this.#staging.words.subarray(0, this.#queuedWords));
    const encoder = handle.createCommandEncoder();
    const pass = encoder.beginComputePass();
    for (let step = 0; step < this.#queuedSteps; step++) {
      pass.setBindGroup(0, this.#bindings, [step * this.#stepBytes]);
      for (const { pipeline, grid } of this.#dispatches) {
        pass.setPipeline(pipeline);
        pass.dispatchWorkgroups(...grid);
      }
    }
    pass.end();
    handle.queue.submit([encoder.finish()]);
    this.#queuedSteps = 0;
    this.#queuedWords = 0;
  }

  /** Submitted steps still finish. */
  destroy(): void {
    for (const buffer of this.#owned) buffer.destroy();
  }

  #create(size: number, usage: number): GPUBuffer {
    const buffer = this.#handle.createBuffer({ size, usage: usage | USAGE.copyTarget });
    this.#owned.push(buffer);
    return buffer;
  }
}

type Binding = readonly [GPUBufferBindingLayout, GPUBufferBinding];

function bind(
  handle: GPUDevice,
  bindings: readonly Binding[],
): { group: GPUBindGroup; layout: GPUPipelineLayout } {
  const layout = handle.createBindGroupLayout({
    entries: bindings.map(([buffer], binding) => ({ binding, visibility: COMPUTE_STAGE, buffer })),
  });
  const entries = bindings.map(([, resource], binding) => ({ binding, resource }));
  return {
    group: handle.createBindGroup({ layout, entries }),
    layout: handle.createPipelineLayout({ bindGroupLayouts: [layout] }),
  };
}

function stepsPerSubmission(
  { isSoftware }: Device,
  { kernels, sparseInputs }: Plan,
  capacity: number,
): number {
  const work = kernels.reduce((total, { shape, source, computed }) => {
    const isDense = source && isMatmul(source) && !sparseInputs.has(source.operands[0]);
    const terms = isDense ? rowsOf(source.operands[1], capacity) : 1;
    return total + rowsOf(shape, capacity) * shape.columns * (terms + computed.size);
  }, 0);
  return Math.min(MAX_STEPS, Math.ceil(MAX_MULTIPLICATIONS[isSoftware ? 'software' : 'hardware'] / work));
}

function viewsOf(buffer: ArrayBuffer, offset: number): HostBuffer {
  return {
    bytes: new Uint8Array(buffer, offset),
    words: new Uint32Array(buffer, offset),
    floats: new Float32Array(buffer, offset),
  };
}
