// The vendor's CPU build needs this for `<<<>>>`. Here a launch is the same in every build.
#pragma once
