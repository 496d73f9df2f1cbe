// npm packs a README and a licence only from the package's own folder.
import { copyFileSync } from 'node:fs';

copyFileSync('../../docs/topics/sdk.md', 'README.md');
copyFileSync('../../LICENSE', 'LICENSE');
