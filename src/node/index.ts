export type { Dataset, SourceTable } from '../data/dataset.js';
export { readChunks, readDataset, readTable } from './data.js';
export { FileError } from './file-error.js';
export { layoutOf } from './layout.js';
export { loadModel, saveModel } from './models.js';
export type { DataOptions, Layout } from './parts.js';
export { writeAtomically } from './write.js';
