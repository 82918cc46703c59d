/** libjpeg-turbo as WebAssembly, in base64. The build writes this module, so that bundlers have no file to find. */
export const TURBOJPEG: string;
