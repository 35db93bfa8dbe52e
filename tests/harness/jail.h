#pragma once

void jail_killing(void);
void jail_trapping(void);
void jail_asking(void);
void jail_refusing(void);
void jail_crashing(void);
