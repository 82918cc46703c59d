import { fstatSync, writeFileSync } from 'node:fs';
import { Writable } from 'node:stream';

const DESCRIPTOR = 1;

/** Where it is a file, `process.stdout` takes a short write for a whole one, and so misses a disk that fills up. */
export const standardOutput: Writable = fstatSync(DESCRIPTOR).isFile()
  ? new Writable({
      write(chunk: Uint8Array, _, done): void {
        try {
          writeFileSync(DESCRIPTOR, chunk);
        } catch (error) {
          done(error as Error);
          return;
        }
        done();
      },
    })
  : process.stdout;
