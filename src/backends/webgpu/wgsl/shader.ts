import type { Job } from '../dispatches.js';
import { cellFunctions } from './cells.js';
import { type Context, type JobCode, lines } from './context.js';
import { rowProgram } from './rows.js';
import { scatter } from './scatter.js';
import { tiledMatmul } from './tiles.js';

/** The most workgroups along one side of a dispatch that every device allows. */
const MAX_GRID_SIDE = 65535;

export interface Shader {
  readonly code: string;
  readonly grid: readonly [number, number];
}

/** A shader for each dispatch. All bind the slots, the uploads, the inputs on the device and the pools' buffers, in that order. */
export function generateShaders(context: Context, dispatches: readonly Job[][]): Shader[] {
  const generated = dispatches.map((jobs) => jobs.map((job) => jobCode(context, job)));
  // Only now is the number of slots known.
  const declarations = `
    @group(0) @binding(0) var<uniform> slots: array<vec4u, ${Math.ceil(context.slots.count / 4)}>;
    @group(0) @binding(1) var<storage> uploads: array<u32>;
    @group(0) @binding(2) var<storage> inputs: array<u32>;
    ${lines(context.buffers.length, (at) => `@group(0) @binding(${at + 3}) var<storage, read_write> pool${at}: array<f32>;`)}
    ${cellFunctions(context)}`;
  return generated.map((jobs) => shaderOf(context, declarations, jobs));
}

function jobCode(context: Context, { kind, kernels }: Job): JobCode {
  if (kind === 'rows') return rowProgram(context, kernels);
  return (kind === 'matmul' ? tiledMatmul : scatter)(context, kernels[0]);
}

/** Gives each job a range of the workgroups. */
function shaderOf({ threads }: Context, declarations: string, jobs: readonly JobCode[]): Shader {
  let groups = 0;
  const branches = jobs.map((job, at) => {
    const first = groups;
    groups += job.groups;
    return `if (group < ${groups}u) { job${at}(group - ${first}u, thread); }`;
  });
  const height = Math.ceil(groups / MAX_GRID_SIDE);
  const width = Math.ceil(groups / height);
  const code = `${declarations}
    var<workgroup> staged: array<vec4f, ${Math.max(...jobs.map(({ staged }) => staged))}>;
    ${lines(jobs.length, (at) => `fn job${at}(group: u32, thread: u32) {${jobs[at].body}\n}`)}
    @compute @workgroup_size(${threads})
    fn main(@builtin(workgroup_id) place: vec3u, @builtin(local_invocation_index) thread: u32) {
      let group = place.y * ${width}u + place.x;
      ${branches.join('\nelse ')}
    }`;
  return { code, grid: [width, height] };
}
