/* A member's vote, from 0 (alert) to 1 (drowsy). */
#pragma once

#include "model.h"

/* `row` has every feature of the set. The vote is NaN if one that the member reads is. */
float vote(const Member *member, const float row[FEATURES]);
