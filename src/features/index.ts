export { cleanLabel, labelFinder } from '../data/cells/cells.js';
export { COLUMN_KINDS, type ColumnKind } from './choose-kinds.js';
export { type ColumnSummary, describeFeatures, inputNames, schemaOf } from './describe.js';
export { type RecordEncoder, recordEncoder } from './encode-record.js';
export { type Encoded, encodeTable } from './encode-table.js';
export { type FeatureOptions, fitFeatures } from './fit.js';
export type { NumberScheme } from './fit-numbers.js';
export type { VectorScheme } from './fit-vectors.js';
export { type Feature, type FeatureSpec, featureWidth, loneVector, type Scaling } from './spec.js';
