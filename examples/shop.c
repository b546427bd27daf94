/* The program that `make demo` crashes: one item of the order has no price. */
#include <stdio.h>

struct price {
	const char *currency;
	long cents;
};

struct item {
	const char *name;
	struct price *price;
};

struct order {
	int count;
	struct item items[16];
};

static long cost_of(const struct item *item)
{
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): this is the bug
	return item->price->cents;
}

__attribute__((noinline)) long total_of(const struct order *order)
{
	long total = 0;

	for (int i = 0; i < order->count; i++)
		total += cost_of(&order->items[i]);
	return total;
}

int main(void)
{
	struct price tea = { "EUR", 350 };
	struct order order = { 3, { { "green tea", &tea }, { "black tea", &tea }, { "teapot", NULL } } };

	printf("%ld\n", total_of(&order));
	return 0;
}
