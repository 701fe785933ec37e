// The browser's own timers. Under the script tag the global ones are wrapped, and a step would wait for whatever the
// page script set with them.
export const setTimer: typeof setTimeout = setTimeout.bind(globalThis);
export const onFrame: typeof requestAnimationFrame = requestAnimationFrame.bind(globalThis);
