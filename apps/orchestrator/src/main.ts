import { runService } from '@lakegate/service';
import { orchestrator } from './index.js';

await runService(orchestrator);
