/* The plainest call hook, so that tests of the analyser see just what the compiler hands over. */
#ifndef CALL_LOG_H
#define CALL_LOG_H

#define UNHOOKED __attribute__((no_instrument_function))

/* Calls are logged between these two. The second prints "call FROM SELF COUNT" lines in hex. */
void call_log_start(void);
void call_log_print(void);

#endif
