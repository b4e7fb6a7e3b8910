import type { Services } from '../services.ts';

export function registerSnapshots(services: Services): void {
  void services;
}
