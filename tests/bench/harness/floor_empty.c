/* The floor of any dynamically linked command. */
int main(void)
{
	return 0;
}
