import { openEmbedded } from '../../server/stores/embedded/open.js';
import { storeContract } from '../contracts/store.js';
import { tempDir } from '../support/temp.js';

storeContract(
  async () => {
    const directory = tempDir();
    return () => openEmbedded(directory);
  },
  { slots: true },
);
