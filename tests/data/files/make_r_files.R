# Writes the R files in this folder: Rscript make_r_files.R
# xts and zoo objects are laid out as those packages store them, so that base R is enough.
table <- read.csv("ok/wide_prices.csv")
dates <- as.Date(table$date)
prices <- as.matrix(table[-1])
midnight <- as.numeric(as.POSIXct(table$date, tz = "Asia/Tokyo"))
dir.create("r", showWarnings = FALSE)

saveRDS(data.frame(date = dates, prices), "r/dates.rds")
saveRDS(data.frame(date = .POSIXct(midnight, "Asia/Tokyo"), prices), "r/stamps.rds")
saveRDS(structure(prices, dimnames = list(table$date, colnames(prices))), "r/matrix.rds")
saveRDS(structure(prices, index = dates, class = "zoo"), "r/zoo.rds")
index <- structure(midnight, tzone = "Asia/Tokyo", tclass = c("POSIXct", "POSIXt"))
saveRDS(structure(prices, index = index, class = c("xts", "zoo")), "r/xts.rds")
long <- data.frame(date = dates, symbol = factor(colnames(prices)[col(prices)]), adjusted = c(prices))
saveRDS(structure(long, class = c("tbl_df", "tbl", "data.frame")), "r/tibble.rds")
saveRDS(data.frame(date = dates, prices), "r/ascii.rds", ascii = TRUE)
helper <- function(x) x
save(table, helper, file = "r/workspace.RData")
