import type { Services } from '../services.ts';

export function registerGraph(services: Services): void {
  void services;
}
