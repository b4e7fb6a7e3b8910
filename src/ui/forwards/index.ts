import type { Services } from '../services.ts';

export function registerForwards(services: Services): void {
  void services;
}
