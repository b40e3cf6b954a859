import { pathToFileURL } from 'node:url';
import { storeContract } from '../contracts/store.js';
import { tempDir } from '../support/temp.js';

storeContract(async () => ({ url: pathToFileURL(tempDir()).href }), { counters: true });
