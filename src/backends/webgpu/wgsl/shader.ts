import type { Task } from '../schedule.js';
import { cellFunctions } from './cells.js';
import { type Context, lines, type TaskCode } from './context.js';
import { rowProgram } from './rows.js';
import { tiledProduct } from './tiles.js';

/** The most workgroups along one side of a dispatch that every device allows. */
const MAX_GRID_SIDE = 65535;

export interface Shader {
  readonly code: string;
  readonly grid: readonly [number, number];
}

/** A shader for each dispatch. All bind the slots, the feed, the resident data and the banks, in that order. */
export function generateShaders(context: Context, dispatches: readonly Task[][]): Shader[] {
  const generated = dispatches.map((tasks) => tasks.map((task) => taskCode(context, task)));
  // Only now is the number of slots known.
  const declarations = `
    @group(0) @binding(0) var<uniform> slots: array<vec4u, ${Math.ceil(context.slots.count / 4)}>;
    @group(0) @binding(1) var<storage> feed: array<u32>;
    @group(0) @binding(2) var<storage> resident: array<u32>;
    ${lines(context.banks.length, (at) => `@group(0) @binding(${at + 3}) var<storage, read_write> bank${at}: array<f32>;`)}
    ${cellFunctions(context)}`;
  return generated.map((tasks) => shaderOf(context, declarations, tasks));
}

function taskCode(context: Context, { kind, kernels }: Task): TaskCode {
  return kind === 'rows' ? rowProgram(context, kernels) : tiledProduct(context, kernels[0]);
}

/** Gives each task a range of the workgroups. */
function shaderOf({ threads }: Context, declarations: string, tasks: readonly TaskCode[]): Shader {
  let groups = 0;
  const branches = tasks.map((task, at) => {
    const first = groups;
    groups += task.groups;
    return `if (group < ${groups}u) { task${at}(group - ${first}u, thread); }`;
  });
  const height = Math.ceil(groups / MAX_GRID_SIDE);
  const width = Math.ceil(groups / height);
  const code = `${declarations}
    var<workgroup> staged: array<vec4f, ${Math.max(...tasks.map(({ staged }) => staged))}>;
    ${lines(tasks.length, (at) => `fn task${at}(group: u32, thread: u32) {${tasks[at].body}\n}`)}
    @compute @workgroup_size(${threads})
    fn main(@builtin(workgroup_id) place: vec3u, @builtin(local_invocation_index) thread: u32) {
      let group = place.y * ${width}u + place.x;
      ${branches.join('\nelse ')}
    }`;
  return { code, grid: [width, height] };
}
