package database

import (
	"strings"

	"gorm.io/gorm"
)

// Containing keeps the rows whose lower-case column holds every word of text, taken literally.
func Containing(column, text string) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		escape := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
		for _, word := range strings.Fields(strings.ToLower(text)) {
			query = query.Where(column+` LIKE ? ESCAPE '\'`, "%"+escape.Replace(word)+"%")
		}
		return query
	}
}
