# shellcheck shell=bash
needs filter_texts
job filter within 6 'hotsym filter -e guest.map <guest.txt' 'wc -l guest.txt'
job filter-small within - 'hotsym filter -e guest.map <guest.small' 'wc -l guest.small'
job filter-10x within 6 'hotsym filter -e guest.map <guest.10x' 'wc -l guest.10x'
job filter-pipe within - 'cat guest.txt | hotsym filter -e guest.map' 'cat guest.txt | wc -l'
job symbolicate-ppc within 6 'hotsym as symbolicate-ppc guest.map <guest.txt' 'wc -l guest.txt'
job clr-filter within 8 'hotsym filter -e driver.map driver.log' 'wc -l driver.log driver.map'
job clr-top within 15 'hotsym top driver.log -e driver.map' 'wc -l driver.log driver.map'
job filter-prose within 3 'hotsym filter -e guest.map prose.txt' 'wc -l prose.txt'
job filter-server-log within 3 'hotsym filter -e guest.map server.log' 'wc -l server.log'

needs sanitizer_logs
job filter-asan faster 10 'hotsym filter <asan.log' 'asan_symbolize <asan.log'
job filter-asan-small faster 2 'hotsym filter <asan.small' 'asan_symbolize <asan.small'
job filter-asan-10x faster 10 'hotsym filter <asan.10x' 'asan_symbolize <asan.10x'

needs dolphin_blocks
job dolphin-blocks within - 'hotsym top guest.blocks -e guest.map' 'wc -l guest.blocks guest.map'
