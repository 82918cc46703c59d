// Packs libjpeg-turbo's WebAssembly into a module, so that it needs no path in Node and no setting in a bundler.

import { readFile, writeFile } from 'node:fs/promises';

// The licences ask for this to travel with the code, and bundlers keep a comment that starts so.
const NOTICE = `/*! libjpeg-turbo, Copyright (C) 1991-2019 The libjpeg-turbo Project and many others, under the IJG and
BSD 3-Clause licences: https://github.com/libjpeg-turbo/libjpeg-turbo/blob/main/LICENSE.md
This software is based in part on the work of the Independent JPEG Group.
Compiled to WebAssembly by Linus Unnebäck, as @cwasm/jpeg-turbo (MIT). */`;

const binary = await readFile('node_modules/@cwasm/jpeg-turbo/jpeg-turbo.wasm', 'base64');
await writeFile('dist/data/images/turbojpeg-binary.js', `${NOTICE}\nexport const TURBOJPEG = '${binary}';\n`);
