export { exportJs, type JsExport } from './js.js';
export { exportOnnx } from './onnx/model.js';
export { importTorch, type TorchOptions } from './torch.js';
