import { AsyncApiController } from './asyncapi.controller.js';
import { CommandLog } from './command-log.js';
import { CommandSubscription } from './command.subscription.js';
import { DeadLetters } from './dead-letters.js';
import { Housekeeping } from './housekeeping.js';
import { OperationsController } from './operations.controller.js';
import { RunningGauge } from './running-gauge.js';
import { Replays } from './replays.js';

export const OPERATIONS = {
  providers: [CommandLog, Housekeeping, Replays, RunningGauge],
  controllers: [OperationsController, AsyncApiController],
  subscriptions: [CommandSubscription, DeadLetters],
};
