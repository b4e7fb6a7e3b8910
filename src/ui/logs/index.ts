import type { Services } from '../services.ts';

export function registerLogs(services: Services): void {
  void services;
}
