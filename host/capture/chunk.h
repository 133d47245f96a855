/* The contents of each kind of chunk in a capture. docs/capture-format.md describes them. */
#ifndef CAPTURE_CHUNK_H
#define CAPTURE_CHUNK_H

#include "capture/codec.h"
#include "model/profile.h"
#include "model/program.h"

void chunk_build(Codec *codec, Program *program);
void chunk_functions(Codec *codec, Program *program);
void chunk_code(Codec *codec, Program *program);
void chunk_calls(Codec *codec, Program *program);
void chunk_lines(Codec *codec, Program *program);
void chunk_inlines(Codec *codec, Program *program);
void chunk_profile(Codec *codec, Profile *profile);
void chunk_stacks(Codec *codec, Stacks *stacks);

#endif
