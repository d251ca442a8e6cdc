#pragma once

void flame_collect_after_fork (void);
