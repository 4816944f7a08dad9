package billing

import (
	"context"

	"lakehouse/api/internal/server"
)

func (s *Service) listPresets(context.Context, *struct{}) (server.Page[PricePreset], error) {
	const kib, tib = 1 << 10, 1 << 10 // The first in bytes, the second in GiB.
	preset := func(name, prefix, currency string, period PricePeriod) PricePreset {
		return PricePreset{PriceBookInput{Name: name, Prefixes: []string{prefix}, Periods: []PricePeriod{period}}, currency}
	}
	return server.Page[PricePreset]{Items: []PricePreset{
		preset("Amazon S3, us-east-1", "s3://", "USD", PricePeriod{
			PerGiBMonth: "0.023", Tiers: []PriceTier{{50 * tib, "0.022"}, {500 * tib, "0.021"}},
			Classes: []ClassPrice{{"STANDARD_IA", "0.0125", 128 * kib}, {"GLACIER_IR", "0.004", 128 * kib}},
		}),
		preset("Google Cloud Storage, us-central1", "gs://", "USD", PricePeriod{PerGiBMonth: "0.02", Classes: []ClassPrice{{"NEARLINE", "0.01", 0}}}),
		preset("Azure Blob Storage, LRS, East US 2", "abfss://", "USD", PricePeriod{PerGiBMonth: "0.0184", Classes: []ClassPrice{{"COOL", "0.01", 0}}}),
		preset("Alibaba Cloud OSS, LRS", "oss://", "USD", PricePeriod{PerGiBMonth: "0.0173"}),
		preset("Alibaba Cloud OSS, LRS", "oss://", "CNY", PricePeriod{PerGiBMonth: "0.12"}),
		preset("HDFS", "hdfs://", "", PricePeriod{Replication: "3"}),
	}}, nil
}
