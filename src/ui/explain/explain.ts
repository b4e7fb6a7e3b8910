export const explain = (): void => {};
export const copyExplanation = (): void => {};
