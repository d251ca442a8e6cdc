#pragma once

#include <libflame/flame-error.h>
#include <libflame/flame-macros.h>
#include <libflame/flame-profile.h>
#include <libflame/flame-recording.h>
#include <libflame/flame-version.h>
