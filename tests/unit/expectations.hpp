#pragma once

// Expectations about text, which show the whole text when they fail.

#include <gtest/gtest.h>

#define EXPECT_HAS(text, words) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, text)
#define EXPECT_LACKS(text, words) EXPECT_PRED_FORMAT2(testing::IsNotSubstring, words, text)
