import type { ErrorCode } from '../../../core/errors.js';
import type { HealthName } from '../../service/service.js';

/** A page that every process is asked for. */
export interface Question {
  path: string;
  query: string;
}

export type Answer = { process: number } & ({ type: string; body: string } | { code: ErrorCode; message: string });

/** From a serving process to the supervisor. */
export type Upward =
  | { type: 'started' }
  | { type: 'health'; failing: HealthName[] }
  | { type: 'ask'; id: number; question: Question }
  | { type: 'answer'; id: number; answer: Answer };

/** From the supervisor to a serving process. */
export type Downward =
  | { type: 'started'; greet: boolean }
  | { type: 'health'; failing: HealthName[] }
  | { type: 'ask'; id: number; question: Question }
  | { type: 'answers'; id: number; answers: Answer[] };
